# The capture format and its writer, which need only the C library.

find_file(VULKAN_REGISTRY vk.xml HINTS ${VULKAN_HEADERS_INCLUDE}/../share/vulkan/registry REQUIRED)
set(inputs ${VULKAN_REGISTRY} ${VULKAN_HEADERS_INCLUDE}/vulkan/vulkan_core.h
           ${SPIRV_HEADERS_INCLUDE}/spirv/unified1/spirv.core.grammar.json)
add_custom_command(
  OUTPUT schema_tables.c needs_tables.c
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_schema.py ${inputs}
          schema_tables.c needs_tables.c
  DEPENDS generate_schema.py ${inputs}
  VERBATIM)

add_library(whittle_capture STATIC encode.c format.c schema.c text.c schema_tables.c needs_tables.c)
target_include_directories(whittle_capture PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(whittle_capture PUBLIC whittle_vulkan_headers)
