set(grammar ${SPIRV_HEADERS_INCLUDE}/spirv/unified1)
add_custom_command(
  OUTPUT grammar_tables.c
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_grammar.py ${grammar}
          ${CMAKE_CURRENT_SOURCE_DIR}/traits.txt grammar_tables.c
  DEPENDS generate_grammar.py traits.txt ${grammar}/spirv.core.grammar.json
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(whittle_ir STATIC ${sources} grammar_tables.c)
target_include_directories(whittle_ir PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(whittle_ir SYSTEM PUBLIC ${SPIRV_HEADERS_INCLUDE})
