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

# Each library has two manifests: one for VK_INSTANCE_LAYERS, and one for WHITTLE=1.
function(install_manifests suffix library_folder)
  foreach(kind explicit implicit)
    set(folder share/vulkan/${kind}_layer.d)
    set(file ${PROJECT_BINARY_DIR}/${folder}/VkLayer_whittle${suffix}.json)
    set(implicit "")
    if(kind STREQUAL "implicit")
      set(implicit IMPLICIT)
    endif()
    whittle_add_manifest(${kind}_manifest${suffix} ${implicit} OUTPUT ${file}
                         LIBRARY ../../../${library_folder}/libVkLayer_whittle.so ${ARGN})
    add_dependencies(VkLayer_whittle ${kind}_manifest${suffix})
    install(FILES ${file} DESTINATION ${folder})
  endforeach()
endfunction()

install_manifests("" lib)
if(WHITTLE_32_BIT_LAYER)
  install_manifests(_32 lib32 BITS 32)
endif()
