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

subdir('templates')
subdir('gen')

convgen = executable(
  'convgen',
  command_sources,
  c_args: '-DCONVGEN_VERSION="@0@"'.format(meson.project_version()),
  dependencies: generator_dependency,
  install: true,
)

if not meson.is_cross_build()
  subdir('examples')
endif

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found() and not meson.is_cross_build()
  subdir('tests')
endif
