jitscope_layer(codemap SOURCES live_map.cpp)
