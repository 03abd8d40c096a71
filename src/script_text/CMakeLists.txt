jitscope_layer(script_text SOURCES async_wrapper.cpp source_map_comment.cpp)
