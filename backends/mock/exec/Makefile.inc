exec_sources = \
	backends/mock/exec/block.c \
	backends/mock/exec/fault.c \
	backends/mock/exec/fiber.c \
	backends/mock/exec/meeting.c \
	backends/mock/exec/pool.c \
	backends/mock/exec/signals.c \
	backends/mock/exec/spin.c \
	backends/mock/exec/stack.c \
	backends/mock/exec/table.c \
	backends/mock/exec/wait.c

libanygpu_la_SOURCES += $(exec_sources)
