idf_component_register(SRCS ../classify.c INCLUDE_DIRS ..)

include(${CMAKE_CURRENT_LIST_DIR}/../generate.cmake)
generate_model(scalar)
target_sources(${COMPONENT_LIB} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/model.c)
target_include_directories(${COMPONENT_LIB} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
