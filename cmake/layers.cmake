# Declares a folder as the library jitscope_<name>.
#
# The folder's headers are reachable as "<folder>/file.h" only through a link in the build tree. So a file that includes
# a header of a layer that is not listed under USES or PRIVATE_USES fails to compile.
#
# The library has every source in and below the folder, and those in src/arch/<architecture>/<name>/.
# ONLY and EXCEPT narrow the former, by a regular expression for the start of the path.
function(jitscope_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "FOLDER;ONLY;EXCEPT" "USES;PRIVATE_USES")
  if(NOT layer_FOLDER)
    set(layer_FOLDER ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(root ${PROJECT_BINARY_DIR}/layers/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${layer_FOLDER} ${root}/${folder} SYMBOLIC)

  jitscope_find_sources(sources ${layer_FOLDER} "${layer_ONLY}" "${layer_EXCEPT}")
  jitscope_find_sources(arch_sources ${JITSCOPE_ARCH_DIR}/${name} "" "")
  if(sources OR arch_sources)
    add_library(jitscope_${name} STATIC ${sources} ${arch_sources})
    target_include_directories(jitscope_${name} PUBLIC ${root})
    target_link_libraries(jitscope_${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE_USES})
    jitscope_batch(jitscope_${name})
  else()
    add_library(jitscope_${name} INTERFACE)
    target_include_directories(jitscope_${name} INTERFACE ${root})
    target_link_libraries(jitscope_${name} INTERFACE ${layer_USES})
  endif()
endfunction()

# A runtime's preload.c belongs to the preload, so no search finds it.
function(jitscope_find_sources result folder only except)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.cpp ${folder}/*.c ${folder}/*.S)
  list(FILTER sources INCLUDE REGEX "^(${only})")
  list(FILTER sources EXCLUDE REGEX "^preload\\.c$")
  if(except)
    list(FILTER sources EXCLUDE REGEX "^(${except})")
  endif()
  list(TRANSFORM sources PREPEND ${folder}/)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Compiles the target's C++ sources as one unit for each folder, which is called a unity build. Most of the time for a
# single file goes into the standard library's templates, and a unit pays that once. Names in an unnamed namespace must
# therefore be unique in their folder.
function(jitscope_batch target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH group ${PROJECT_SOURCE_DIR} ${folder})
    string(MAKE_C_IDENTIFIER ${group} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${JITSCOPE_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
endfunction()
