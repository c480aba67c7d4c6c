project(
  'convgen',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

# Fused multiply-adds would let the cost model round differently from one machine to the next.
add_project_arguments(
  '-D_XOPEN_SOURCE=700',
  meson.get_compiler('c').get_supported_arguments('-ffp-contract=off'),
  language: 'c',
)

jansson = dependency('jansson', version: '>= 2.11')
iconv = dependency('iconv')

# These are joined into the installed libraries as they are, so they must hold machine code that fits a shared object.
internal_library = {'pic': true, 'gnu_symbol_visibility': 'hidden', 'override_options': ['b_lto=false']}

subdir('templates')
subdir('gen')
subdir('runtime')

convgen = executable('convgen', command_sources, dependencies: internal_dependency, install: installs)
meson.override_find_program('convgen', convgen)

if installs
  install_man('docs/convgen.1')
  install_data('docs/spec.schema.json')
endif

if not meson.is_subproject() and not meson.is_cross_build()
  subdir('examples')
  cmocka = dependency('cmocka', required: get_option('tests'))
  if cmocka.found()
    subdir('tests')
  endif
endif
