# One binary for every Dart: it uses no Dart header and finds the VM's functions at run time.
jitscope_layer(dart
  SOURCES
    allocation_hooks.cpp allocations.cpp calls.cpp code_observer.cpp detours.cpp frame_hook.cpp function_reader.cpp
    isolates.cpp heap_snapshots.cpp mappings.cpp observed_name.cpp snapshots.cpp timeline.cpp vm.cpp vm_symbols.cpp
  USES jitscope_common ${CMAKE_DL_LIBS})
jitscope_agent(dart dart.so SOURCES agent.cpp USES jitscope_dart)
target_sources(jitscope_preload PRIVATE preload.c)
