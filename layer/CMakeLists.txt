# whittle_settings is the part of the layer that the tool and the manifest share.
set(shared_sources filter.c os.c settings.c stages.c text.c)
add_library(whittle_settings STATIC ${shared_sources})
target_link_libraries(whittle_settings PUBLIC whittle_passes whittle_vulkan_headers)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources ${shared_sources})
add_library(whittle_layer OBJECT ${sources})
target_link_libraries(whittle_layer PUBLIC whittle_settings whittle_capture whittle_fuzz whittle_xxhash)

# whittle_link_layer(TARGET) makes a loadable layer of a MODULE library. It stays loaded between
# instances, and binds every symbol at once, so that no shader waits for the dynamic linker.
function(whittle_link_layer target)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  target_link_libraries(${target} PRIVATE whittle_layer)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete,-z,now,--version-script=${exports})
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  if(NOT WHITTLE_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()

add_library(VkLayer_whittle MODULE)
whittle_link_layer(VkLayer_whittle)
install(TARGETS VkLayer_whittle LIBRARY DESTINATION lib)
add_dependencies(product VkLayer_whittle)
