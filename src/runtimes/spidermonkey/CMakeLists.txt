# What needs no SpiderMonkey.
set(without_engine "frames/frame_label|frames/known_scripts")
jitscope_layer(spidermonkey ONLY ${without_engine} USES jitscope_javascript)
target_sources(jitscope_preload PRIVATE preload.c)

set(JITSCOPE_MOZJS_ROOTS "" CACHE STRING "Folders with other Debian releases, for versions of libmozjs that this one lacks")

# There is an agent for each version whose headers are found. None is linked to libmozjs, on which a package of jitscope
# would then depend. For each, jitscope_mozjs<version> has the compiler's flags, and the root that they come from.
foreach(version 102 128 140)
  if(version GREATER 102 AND NOT EXISTS ${JITSCOPE_ARCH_DIR}/spidermonkey_agent/perf_mode.cpp)
    set_property(GLOBAL APPEND_STRING PROPERTY JITSCOPE_UNPORTED_AGENTS /spidermonkey-${version}.so/)
    continue()
  endif()
  pkg_check_modules(mozjs${version} QUIET mozjs-${version})
  set(flags ${mozjs${version}_CFLAGS})
  set(found_root "")
  foreach(root ${JITSCOPE_MOZJS_ROOTS})
    set(headers ${root}/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}/mozjs-${version})
    if(NOT flags AND EXISTS ${headers})
      set(flags -isystem ${headers})
      set(found_root ${root})
    endif()
  endforeach()
  if(NOT flags)
    file(REMOVE ${JITSCOPE_AGENT_DIR}/spidermonkey-${version}.so)
    continue()
  endif()

  add_library(jitscope_mozjs${version} INTERFACE)
  set_target_properties(jitscope_mozjs${version} PROPERTIES ROOT "${found_root}")
  # GCC does not see that a JS::Rooted takes its address back from the context.
  target_compile_options(jitscope_mozjs${version} INTERFACE
    -fno-rtti ${flags} $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-pointer>)
  jitscope_agent(spidermonkey spidermonkey-${version}.so VERSION ${version} EXCEPT ${without_engine}
    USES jitscope_spidermonkey jitscope_mozjs${version})
  list(APPEND versions ${version})
endforeach()

set_property(GLOBAL PROPERTY JITSCOPE_MOZJS_VERSIONS ${versions})
if(NOT versions)
  jitscope_leave_out(SpiderMonkey spidermonkey-102.so "libmozjs-102-dev or libmozjs-128-dev or libmozjs-140-dev")
endif()
