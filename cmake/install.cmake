# The folders below the prefix are fixed, because the program finds its agents, and they find the library,
# relative to themselves. So an installed tree can be moved.

include(CMakePackageConfigHelpers)

set(doc_dir share/doc/jitscope)

install(TARGETS jitscope jitscope_static EXPORT jitscopeTargets LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(DIRECTORY include/jitscope DESTINATION include)

# A later release serves whoever asks for an earlier one.
write_basic_package_version_file(jitscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT jitscopeTargets NAMESPACE jitscope:: DESTINATION lib/cmake/jitscope)
install(FILES cmake/jitscopeConfig.cmake ${PROJECT_BINARY_DIR}/jitscopeConfigVersion.cmake
  DESTINATION lib/cmake/jitscope)

# The build tree is a package too.
export(EXPORT jitscopeTargets NAMESPACE jitscope:: FILE jitscopeTargets.cmake)
configure_file(cmake/jitscopeConfig.cmake jitscopeConfig.cmake COPYONLY)

configure_file(cmake/jitscope.pc.in jitscope.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/jitscope.pc DESTINATION lib/pkgconfig)

install(FILES README.md CHANGELOG.md NOTICE.md DESTINATION ${doc_dir})
install(DIRECTORY docs DESTINATION ${doc_dir})
install(DIRECTORY examples DESTINATION ${doc_dir} PATTERN "build*" EXCLUDE)

# The Debian packages whose code is in ours; see NOTICE.md.
set(bundled libstdc++6)
if(JITSCOPE_BUILD_PROGRAM)
  list(APPEND bundled libbz2-dev libcli11-dev libdw-dev libfmt-dev libiberty-dev liblzma-dev libmodpbase64-dev
    libprotozero-dev libre2-dev libsimde-dev libutfcpp-dev libzstd-dev rapidjson-dev robin-map-dev zlib1g-dev)
  get_property(versions GLOBAL PROPERTY JITSCOPE_MOZJS_VERSIONS)
  foreach(version ${versions})
    set(package libmozjs-${version}-dev)
    get_target_property(root jitscope_mozjs${version} ROOT)
    if(NOT root)
      list(APPEND bundled ${package})
      continue()
    endif()
    # That root has no list of its packages.
    install(FILES ${root}/usr/share/doc/${package}/copyright DESTINATION ${doc_dir}/notices RENAME ${package}.txt)
    execute_process(COMMAND gzip -dc ${root}/usr/share/doc/${package}/changelog.Debian.gz OUTPUT_VARIABLE changes)
    string(REGEX MATCH "^([^ ]+) \\(([^)]+)" latest "${changes}")
    string(APPEND other_sources "${CMAKE_MATCH_1}=${CMAKE_MATCH_2}\n")
  endforeach()
  install(TARGETS jitscope_program RUNTIME DESTINATION bin)
  # Debian has no archives of these two. Each is installed under the name that it is loaded by.
  file(REAL_PATH ${MODP_LIBRARY} modp_file)
  install(PROGRAMS ${modp_file} DESTINATION lib/jitscope RENAME libmodpbase64.so.0)
  if(TARGET PkgConfig::md)
    list(APPEND bundled libmd-dev)
  endif()
  if(TARGET Zydis::Zydis)
    list(APPEND bundled libzycore-dev libzydis-dev)
    install(PROGRAMS $<TARGET_FILE:Zydis::Zydis> DESTINATION lib/jitscope RENAME $<TARGET_SONAME_FILE_NAME:Zydis::Zydis>)
  endif()
  install(FILES ${PROJECT_BINARY_DIR}/jitscope.1 DESTINATION share/man/man1)
  install(FILES completions/jitscope.bash DESTINATION share/bash-completion/completions RENAME jitscope)
  install(FILES completions/_jitscope DESTINATION share/zsh/vendor-completions)
  install(FILES completions/jitscope.fish DESTINATION share/fish/vendor_completions.d)
endif()
foreach(package ${bundled})
  if(EXISTS ${CMAKE_SYSROOT}/usr/share/doc/${package}/copyright)
    file(REAL_PATH ${CMAKE_SYSROOT}/usr/share/doc/${package}/copyright notice)
    install(FILES ${notice} DESTINATION ${doc_dir}/notices RENAME ${package}.txt)
  else()
    message(STATUS "No notice for ${package} was found; add it before you distribute a package")
  endif()
endforeach()
# The LGPL and the MPL ask that a user can get the exact source.
if(CMAKE_SYSROOT)
  # dpkg does not know unpacked packages. Each one's changelog starts with its source and version.
  list(TRANSFORM bundled REPLACE ".+" "${CMAKE_SYSROOT}/usr/share/doc/\\0/changelog.Debian.gz" OUTPUT_VARIABLE logs)
  set(list_sources sh -c [[for log do
    zcat "$log" | sed -nE '1s/ \((.*)\).*/=\1/p'
  done]] - ${logs})
else()
  set(list_sources dpkg-query -W "-f=\${source:Package}=\${source:Version}\n" ${bundled})
endif()
execute_process(COMMAND ${list_sources} OUTPUT_FILE ${PROJECT_BINARY_DIR}/debian-sources.txt ERROR_QUIET)
file(APPEND ${PROJECT_BINARY_DIR}/debian-sources.txt "${other_sources}")
install(FILES ${PROJECT_BINARY_DIR}/debian-sources.txt DESTINATION ${doc_dir}/notices)
# The notices refer to these by name.
foreach(license GPL-2 GPL-3 LGPL-2 LGPL-2.1 LGPL-3 Apache-2.0 MPL-2.0)
  install(FILES /usr/share/common-licenses/${license} DESTINATION ${doc_dir}/notices OPTIONAL)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_VENDOR jitscope)
  set(CPACK_PACKAGE_CONTACT "jitscope" CACHE STRING "The Maintainer field of the .deb")
  set(CPACK_PACKAGE_DESCRIPTION
    "Shows where a program on Node, Deno, the JVM, .NET or another JIT spends its time.")
  set(CPACK_PACKAGE_FILE_NAME jitscope-${PROJECT_VERSION}-linux-${JITSCOPE_ARCH})
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${JITSCOPE_DEBIAN_ARCH})
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libc6-dbg, libcurl4")
  if(CMAKE_CROSSCOMPILING)
    # dpkg-shlibdeps knows only installed packages. A test checks that no file needs a later version.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.35)")
  else()
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  endif()
  # CPack's own list would also offer other packages the private libraries in lib/jitscope.
  file(WRITE ${PROJECT_BINARY_DIR}/shlibs "libjitscope 1 jitscope (>= ${PROJECT_VERSION})\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/shlibs)
  if(JITSCOPE_BUILD_PROGRAM)
    list(APPEND CPACK_GENERATOR External)
    set(CPACK_EXTERNAL_ENABLE_STAGING ON)
    set(CPACK_EXTERNAL_PACKAGE_SCRIPT ${PROJECT_SOURCE_DIR}/cmake/npm_package.cmake)
    set(CPACK_NPM_MANIFEST ${PROJECT_BINARY_DIR}/npm/package.json)
    configure_file(cmake/package.json.in ${CPACK_NPM_MANIFEST} @ONLY)
  endif()
  include(CPack)
endif()
