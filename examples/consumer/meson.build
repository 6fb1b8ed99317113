project('app', 'c')

anygpu = dependency('anygpu', version: '>= 0.1')
kernels = generator(find_program(anygpu.get_variable('anygpu_cc')),
  output: '@BASENAME@.cu.o',
  depfile: '@BASENAME@.cu.d',
  arguments: ['-MD', '-MF', '@DEPFILE@', '@EXTRA_ARGS@', '-c', '@INPUT@', '-o', '@OUTPUT@'])

executable('app', 'main.c', kernels.process('scale.cu'), dependencies: anygpu)
