# One target for each package. All are found through CMAKE_PREFIX_PATH first, then in the system.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_path(SPIRV_HEADERS_INCLUDE spirv/unified1/spirv.core.grammar.json REQUIRED)

# whittle_import(NAME HEADER [LIBRARY]) defines the target whittle_NAME.
function(whittle_import name header)
  string(TOUPPER ${name} variable)
  add_library(whittle_${name} INTERFACE)
  find_path(${variable}_INCLUDE ${header} REQUIRED)
  target_include_directories(whittle_${name} SYSTEM INTERFACE ${${variable}_INCLUDE})
  if(ARGN)
    find_library(${variable}_LIBRARY ${ARGN} REQUIRED)
    target_link_libraries(whittle_${name} INTERFACE ${${variable}_LIBRARY})
  endif()
endfunction()

whittle_import(vulkan_headers vulkan/vk_layer.h)
whittle_import(xxhash xxhash.h)
if(WHITTLE_LAYER_ONLY)
  return()
endif()

whittle_import(vulkan_loader vulkan/vulkan.h vulkan)
whittle_import(jansson jansson.h jansson)
whittle_import(spirv_tools spirv-tools/libspirv.h SPIRV-Tools)
# Debian 12's libspirv.h defines a constant in such a way that every C file gets a global one.
file(STRINGS ${SPIRV_TOOLS_INCLUDE}/spirv-tools/libspirv.h global
     REGEX "^const uint32_t kDefaultMaxIdBound")
if(global)
  target_compile_definitions(whittle_spirv_tools INTERFACE
    "$<$<COMPILE_LANGUAGE:C>:kDefaultMaxIdBound=__attribute__((weak)) kDefaultMaxIdBound>")
endif()
if(SPIRV_TOOLS_LIBRARY MATCHES "\\.a$")
  target_link_libraries(whittle_spirv_tools INTERFACE stdc++ m)
endif()
# A prefix that has GNU's libiconv hides the C library's iconv.h with its own.
find_library(ICONV_LIBRARY iconv)

if(BUILD_TESTING)
  whittle_import(criterion criterion/criterion.h criterion)
  whittle_import(spirv_tools_opt spirv-tools/optimizer.hpp SPIRV-Tools-opt)
  target_link_libraries(whittle_spirv_tools_opt INTERFACE whittle_spirv_tools)
  find_program(WHITTLE_GLSLANG glslangValidator REQUIRED)
  find_file(WHITTLE_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
            PATH_SUFFIXES share/vulkan/icd.d REQUIRED)
  find_path(WHITTLE_VALIDATION_LAYER VkLayer_khronos_validation.json
            PATH_SUFFIXES share/vulkan/explicit_layer.d REQUIRED)
endif()
