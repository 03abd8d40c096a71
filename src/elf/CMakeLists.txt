jitscope_layer(elf SOURCES dwarf_expression.cpp loaded_object.cpp unwind_table.cpp)
