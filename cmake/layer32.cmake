# The 32-bit layer, for 32-bit programs on a 64-bit system: this project again, built with -m32.

include(ExternalProject)
set(folder ${PROJECT_BINARY_DIR}/32-bit)
# x87 arithmetic would fold floats with more precision than the 64-bit layer does.
set(flags "-m32 -msse2 -mfpmath=sse -D_FILE_OFFSET_BITS=64 -Wno-psabi")
ExternalProject_Add(
  layer32
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  PREFIX ${folder}
  BINARY_DIR ${folder}/build
  CMAKE_ARGS "-DCMAKE_C_FLAGS=${CMAKE_C_FLAGS} ${flags}"
             -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
             -DCMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER}
             -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
             -DSPIRV_HEADERS_INCLUDE=${SPIRV_HEADERS_INCLUDE}
             -DVULKAN_HEADERS_INCLUDE=${VULKAN_HEADERS_INCLUDE}
             -DXXHASH_INCLUDE=${XXHASH_INCLUDE}
             -DWHITTLE_WERROR=${WHITTLE_WERROR}
             -DWHITTLE_LAYER_ONLY=ON
  BUILD_ALWAYS ON
  INSTALL_COMMAND ${CMAKE_COMMAND} -E copy_if_different <BINARY_DIR>/lib/libVkLayer_whittle.so
                  ${PROJECT_BINARY_DIR}/lib32/libVkLayer_whittle.so)
add_dependencies(product layer32)
install(FILES ${PROJECT_BINARY_DIR}/lib32/libVkLayer_whittle.so DESTINATION lib32)
