# Has the build write model.c and model.h to the current binary folder, and again whenever the model changes.
function(generate_model target)
  find_program(CONVGEN convgen REQUIRED NO_CMAKE_FIND_ROOT_PATH)
  set(model ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/model.json)
  add_custom_command(
    OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/model.c ${CMAKE_CURRENT_BINARY_DIR}/model.h
    COMMAND ${CONVGEN} ${model} -o ${CMAKE_CURRENT_BINARY_DIR}/model.c --name model --target ${target}
            --share-io --optimize ram --self-test
    DEPENDS ${model}
    VERBATIM)
endfunction()
