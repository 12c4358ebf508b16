# The manual's place in the installed tree, and CPack's Debian package and tarball.

install(FILES README.md DESTINATION share/doc/whittle)
install(DIRECTORY docs examples DESTINATION share/doc/whittle)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME whittle)
set(CPACK_PACKAGE_VENDOR Whittle)
set(CPACK_PACKAGE_CONTACT "The Whittle project")
set(CPACK_PACKAGE_DESCRIPTION "The layer, the command-line tool, and the optimizer as a C library.")
set(CPACK_PACKAGE_FILE_NAME whittle-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS graphviz)
include(CPack)
