name: classify
build:
  cmake: .
  kconfig: Kconfig
