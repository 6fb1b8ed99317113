test_scripts += t/docs/pages.sh t/docs/wrong-pages.sh
EXTRA_DIST += README.md CONTRIBUTING.md t/docs/blocks.py

dist_man_MANS += docs/anygpu.7 docs/anygpu-info.1
dist_doc_DATA = $(call find_sources,docs,-name '*.md')
