file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(whittle_cli_support STATIC ${sources})
target_link_libraries(whittle_cli_support PUBLIC whittle_passes whittle_spirv_tools)
if(ICONV_LIBRARY)
  target_link_libraries(whittle_cli_support PRIVATE ${ICONV_LIBRARY})
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(whittle ${sources})
target_link_libraries(whittle PRIVATE whittle_cli_support whittle_components whittle_jansson
                                      whittle_vulkan_loader whittle_xxhash m)

# Libraries of a toolchain outside the system's folders are still found after installation.
set_target_properties(whittle PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS whittle DESTINATION bin)

add_custom_command(
  OUTPUT whittle.1
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_man_page.py
          $<TARGET_FILE:whittle> whittle.1
  DEPENDS generate_man_page.py whittle
  VERBATIM)
add_custom_target(man_page ALL DEPENDS whittle.1)
add_dependencies(product man_page)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/whittle.1 DESTINATION share/man/man1)
