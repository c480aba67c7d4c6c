version: "1.0.0"
description: A model that convgen generates. The build needs convgen on its PATH.
license: MIT
dependencies:
  idf: ">=5.0"
