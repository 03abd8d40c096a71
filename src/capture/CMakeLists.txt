# What the program and the recorder share.
jitscope_layer(channel SOURCES channel.cpp protocol.cpp ring.cpp USES jitscope_records jitscope_elf)

jitscope_layer(sampler
  SOURCES
    control_thread.cpp cpu_sampler.cpp emitter.cpp frame_search.cpp process_memory.cpp sampling_session.cpp
    stack_recorder.cpp
    thread_clock.cpp unwinder.cpp wall_sampler.cpp
  USES jitscope_api jitscope_channel Threads::Threads)

add_library(jitscope SHARED api.cpp)
target_link_libraries(jitscope PUBLIC jitscope_api PRIVATE jitscope_sampler)
set_target_properties(jitscope PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${JITSCOPE_LIBRARY_DIR} VERSION ${PROJECT_VERSION} SOVERSION 0)
jitscope_in_process(jitscope ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
