stem_kernel = custom_target(
  'stem_kernel',
  input: 'stem.json',
  output: ['stem.c', 'stem.h'],
  command: [convgen, '@INPUT@', '-o', '@OUTPUT0@', '--target', 'native'],
)

examples = [
  executable('stem', 'stem_main.c', stem_kernel),
  executable('stem_threads', 'stem_threads.c', stem_kernel, dependencies: dependency('threads')),
  executable('sharpen', 'sharpen.c', dependencies: convgen_dep),
]
