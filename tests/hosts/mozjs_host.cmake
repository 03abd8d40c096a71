# A host for each version of SpiderMonkey that has an agent. That of 102 is mozjs_host, and the others have a suffix.
get_property(versions GLOBAL PROPERTY JITSCOPE_MOZJS_VERSIONS)
foreach(version ${versions})
  string(REPLACE _102 "" target mozjs_host_${version})
  add_executable(${target} hosts/mozjs_host.cpp)
  get_target_property(root jitscope_mozjs${version} ROOT)
  if(root)
    # It runs on the loader and the libraries of that root, which are newer than those that it is linked with.
    set(libraries ${root}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
    file(GLOB loader ${libraries}/ld-linux*)
    target_link_libraries(${target} PRIVATE jitscope_mozjs${version} ${libraries}/libmozjs-${version}.so.0)
    target_link_options(${target} PRIVATE
      LINKER:--allow-shlib-undefined,--disable-new-dtags,--dynamic-linker=${loader})
  else()
    target_link_libraries(${target} PRIVATE jitscope_mozjs${version} ${mozjs${version}_LDFLAGS})
  endif()
endforeach()
