# What needs no Mono.
jitscope_layer(mono
  SOURCES mdb_file.cpp method_name.cpp portable_pdb.cpp prologue.cpp root_sources.cpp sequence_points.cpp
  USES jitscope_common)
target_sources(jitscope_preload PRIVATE preload.c)

# It is linked to no Mono, and takes the functions of the one that it is loaded into.
pkg_check_modules(mono QUIET mono-2)
if(mono_FOUND)
  jitscope_agent(mono libmono-profiler-jitscope.so
    SOURCES
      agent.cpp allocations.cpp aot_images.cpp calls.cpp class_layouts.cpp compiled_methods.cpp environment.cpp
      followed_objects.cpp heap_copy.cpp heap_snapshots.cpp methods.cpp object_types.cpp source_lines.cpp
      stack_overflow.cpp trampolines.cpp
      trace/heap_tracer.cpp trace/imports.cpp trace/mutator.cpp trace/reference_map.cpp trace/register_stub.cpp
      trace/roots.cpp trace/settings.cpp trace/shadow_heap.cpp trace/stopped_world.cpp trace/trace_events.cpp
      trace/tracer_lock.cpp trace/wrappers.cpp trace/write_guard.cpp
    USES jitscope_mono tsl::robin_map)
  target_include_directories(jitscope_mono_agent SYSTEM PRIVATE ${mono_INCLUDE_DIRS})
else()
  jitscope_leave_out(Mono libmono-profiler-jitscope.so libmono-2.0-dev)
endif()
