# Finds the libraries that the program and the agents use. An installed tree needs only glibc, so each library is either
# linked statically or installed beside the agents. NOTICE.md lists them.

find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tsl-robin-map REQUIRED)
if(JITSCOPE_ARCH STREQUAL x86_64)
  find_package(zydis 4 REQUIRED)
endif()
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_library(MODP_LIBRARY modpbase64 REQUIRED)
find_path(FMT_INCLUDE_DIR fmt/format-inl.h REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h REQUIRED)
find_path(SIMDE_INCLUDE_DIR simde/x86/sse2.h REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/document.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

# Declares PkgConfig::<name>, which links the archives of a module and of all that it needs. Some distributions have no
# archives, and their shared libraries serve instead.
function(jitscope_find_archives name module)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${module})
  list(REMOVE_ITEM ${name}_STATIC_LIBRARIES dl m pthread rt) # These are parts of glibc.
  foreach(library ${${name}_STATIC_LIBRARIES})
    find_library(${library}_archive NAMES lib${library}.a ${library} HINTS ${${name}_STATIC_LIBRARY_DIRS} REQUIRED NO_CACHE)
    list(APPEND archives ${${library}_archive})
  endforeach()
  list(JOIN archives "," archives)
  set_property(TARGET PkgConfig::${name} PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_GROUP:RESCAN,${archives}>")
endfunction()

jitscope_find_archives(libdw libdw)
jitscope_find_archives(re2 re2)
jitscope_find_archives(zlib zlib)
jitscope_find_archives(zstd libzstd)
if(JITSCOPE_ARCH STREQUAL x86_64)
  jitscope_find_archives(md libmd) # For Deno's agent.
endif()
add_library(ZLIB::ZLIB ALIAS PkgConfig::zlib)

add_library(jitscope_fmt STATIC cmake/fmt_library.cpp)
target_include_directories(jitscope_fmt SYSTEM PUBLIC ${FMT_INCLUDE_DIR})
add_library(fmt::fmt ALIAS jitscope_fmt)
