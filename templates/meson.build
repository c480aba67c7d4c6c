embed = executable('embed', 'embed.c', native: true)

templates = custom_target(
  'templates',
  input: files(
    'activation.c.in',
    'baked.c.in',
    'function.c.in',
    'header.h.in',
    'interface.h.in',
    'kernel.c.in',
    'legend.c.in',
    'lowest.c.in',
    'pack.c.in',
    'pack_prototype.h.in',
    'part.c.in',
    'portable_prelude.c.in',
    'portable_supported.c.in',
    'table.c.in',
    'threads.c.in',
    'whole.c.in',
    'x86_fma.c.in',
    'x86_prelude.c.in',
    'x86_reload.c.in',
    'x86_supported.c.in',
  ),
  output: ['templates.c', 'templates.h'],
  command: [embed, '@OUTPUT@', '@INPUT@'],
)
