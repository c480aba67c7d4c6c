stem_kernel = custom_target(
  'stem_kernel',
  input: 'stem.json',
  output: ['stem.c', 'stem.h'],
  command: [convgen, '@INPUT@', '-o', '@OUTPUT0@', '--target', 'native'],
)

stem_example = executable('stem', 'stem_main.c', stem_kernel)
