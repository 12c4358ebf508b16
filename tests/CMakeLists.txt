# One Criterion program for each folder: tests/NAME/ becomes test_NAME, and the ctest test NAME.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Tests see the toolchain's loader, lavapipe and validation layer, and nothing of the user's.
cmake_path(GET VULKAN_LOADER_LIBRARY PARENT_PATH loader_folder)
cmake_path(GET WHITTLE_GLSLANG PARENT_PATH toolchain_programs)
configure_file(test-env.sh.in ${PROJECT_BINARY_DIR}/test-env.sh @ONLY)

# whittle_add_test_command(NAME COMMAND...) registers any command, to run in that environment.
function(whittle_add_test_command name)
  add_test(NAME ${name}
           COMMAND sh -c ". \"$0\" && exec \"$@\"" ${PROJECT_BINARY_DIR}/test-env.sh ${ARGN})
  # Criterion only warns of a test whose process fails on exit, as it does after a leak.
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION
                       "ERROR: LeakSanitizer;crashed during its setup or teardown")
endfunction()

# whittle_add_tests(NAME SOURCES ... [LIBRARIES ...]) builds and registers a Criterion program.
function(whittle_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${test_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} whittle_test_support
                        whittle_generator)
  whittle_add_test_command(${name} $<TARGET_FILE:test_${name}>)
endfunction()

# whittle_compile_shaders(OUTPUTS) compiles each file of a folder's shaders/ to NAME.spv.
function(whittle_compile_shaders outputs)
  file(GLOB shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/shaders shaders/*)
  foreach(shader ${shaders})
    add_custom_command(
      OUTPUT ${shader}.spv
      COMMAND ${WHITTLE_GLSLANG} --quiet --target-env vulkan1.2 -o ${shader}.spv
              ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}
      DEPENDS shaders/${shader}
      VERBATIM)
  endforeach()
  list(TRANSFORM shaders APPEND .spv)
  set(${outputs} ${shaders} PARENT_SCOPE)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(whittle_test_support STATIC ${sources})
target_link_libraries(whittle_test_support PUBLIC whittle_cli_support whittle_components
                      whittle_criterion whittle_jansson whittle_vulkan_loader whittle_xxhash m)

# A folder with a CMakeLists.txt describes itself. Those go first, since they may define libraries.
file(GLOB described CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM described REPLACE "/.*" "")
foreach(folder ${described})
  add_subdirectory(${folder})
endforeach()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders support ${described})
foreach(folder ${folders})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  if(sources)
    whittle_add_tests(${folder} SOURCES ${sources})
  endif()
endforeach()
