project('smooth', 'c', default_options: ['buildtype=release'])

kernels = generator(
  find_program('convgen'),
  output: ['@BASENAME@.c', '@BASENAME@.h'],
  depfile: '@BASENAME@.d',
  arguments: ['@INPUT@', '-o', '@OUTPUT0@', '--target', 'native', '--depfile', '@DEPFILE@'],
)

executable('smooth', 'main.c', kernels.process('smooth.json'))
