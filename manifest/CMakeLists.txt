add_executable(whittle_manifest manifest.c)
target_link_libraries(whittle_manifest PRIVATE whittle_settings whittle_jansson)
set_target_properties(whittle_manifest PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# whittle_add_manifest(TARGET OUTPUT file LIBRARY path [BITS 32|64]) writes a manifest.
# A relative library path starts from the manifest's folder, so the tree can be moved.
function(whittle_add_manifest target)
  cmake_parse_arguments(PARSE_ARGV 1 manifest "" "OUTPUT;LIBRARY;BITS" "")
  if(NOT manifest_BITS)
    math(EXPR manifest_BITS "${CMAKE_SIZEOF_VOID_P} * 8")
  endif()
  cmake_path(GET manifest_OUTPUT PARENT_PATH folder)
  add_custom_command(
    OUTPUT ${manifest_OUTPUT}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND whittle_manifest ${manifest_OUTPUT} ${manifest_LIBRARY} ${manifest_BITS}
    DEPENDS whittle_manifest
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${manifest_OUTPUT})
endfunction()

function(install_manifest suffix library_folder)
  set(folder share/vulkan/explicit_layer.d)
  set(file ${PROJECT_BINARY_DIR}/${folder}/VkLayer_whittle${suffix}.json)
  whittle_add_manifest(explicit_manifest${suffix} OUTPUT ${file}
                       LIBRARY ../../../${library_folder}/libVkLayer_whittle.so ${ARGN})
  add_dependencies(VkLayer_whittle explicit_manifest${suffix})
  install(FILES ${file} DESTINATION ${folder})
endfunction()

install_manifest("" lib)
if(WHITTLE_32_BIT_LAYER)
  install_manifest(_32 lib32 BITS 32)
endif()

# The implicit layer only names the explicit one. So it serves both widths, never loads the library
# twice, and does not hide another copy that VK_ADD_LAYER_PATH points to.
install(FILES VkLayer_whittle_opt_in.json DESTINATION share/vulkan/implicit_layer.d)
