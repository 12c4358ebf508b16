add_executable(whittle_manifest manifest.c)
target_link_libraries(whittle_manifest PRIVATE whittle_settings whittle_jansson)
set_target_properties(whittle_manifest PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# whittle_add_manifest(TARGET OUTPUT file LIBRARY path [BITS 32|64] [IMPLICIT]) writes a manifest.
# A relative library path starts from the manifest's folder, so the tree can be moved.
function(whittle_add_manifest target)
  cmake_parse_arguments(PARSE_ARGV 1 manifest "IMPLICIT" "OUTPUT;LIBRARY;BITS" "")
  if(NOT manifest_BITS)
    math(EXPR manifest_BITS "${CMAKE_SIZEOF_VOID_P} * 8")
  endif()
  cmake_path(GET manifest_OUTPUT PARENT_PATH folder)
  add_custom_command(
    OUTPUT ${manifest_OUTPUT}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND whittle_manifest ${manifest_OUTPUT} ${manifest_LIBRARY} ${manifest_BITS}
            $<IF:$<BOOL:${manifest_IMPLICIT}>,implicit,explicit>
    DEPENDS whittle_manifest
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${manifest_OUTPUT})
endfunction()

set(folder share/vulkan/explicit_layer.d)
whittle_add_manifest(explicit_manifest OUTPUT ${PROJECT_BINARY_DIR}/${folder}/VkLayer_whittle.json
                     LIBRARY ../../../lib/libVkLayer_whittle.so)
add_dependencies(VkLayer_whittle explicit_manifest)
install(FILES ${PROJECT_BINARY_DIR}/${folder}/VkLayer_whittle.json DESTINATION ${folder})
