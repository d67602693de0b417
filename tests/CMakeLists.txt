find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
# An HTTP client that shares no code with the server. Debian has it as a library, and conda-forge as
# a header.
pkg_check_modules(httplib QUIET IMPORTED_TARGET cpp-httplib)
include(GoogleTest)

# The tests wait on servers and on the optimized libraries; optimizing them only slows the build.
add_compile_options(-O0)

file(GLOB sources CONFIGURE_DEPENDS fuzz/*targets.cpp)
add_library(fuzz_targets STATIC ${sources})
compile_by_folder(fuzz_targets)
target_include_directories(fuzz_targets PUBLIC .)
target_link_libraries(fuzz_targets PUBLIC lockstep_cli nlohmann_json::nlohmann_json)

# Only the asan preset can build this.
add_executable(lockstep_fuzz EXCLUDE_FROM_ALL fuzz/main.cpp)
target_link_libraries(lockstep_fuzz PRIVATE fuzz_targets -fsanitize=fuzzer)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/fuzz/(main|.*targets)\\.cpp$")
add_executable(lockstep_tests ${sources})
compile_by_folder(lockstep_tests)
add_dependencies(lockstep_tests lockstep)
target_link_libraries(lockstep_tests PRIVATE
  fuzz_targets GTest::gmock GTest::gtest_main $<TARGET_NAME_IF_EXISTS:PkgConfig::httplib> OpenSSL::SSL ${RAPIDCHECK})
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "LOCKSTEP_PROGRAM=\"$<TARGET_FILE:lockstep>\";LOCKSTEP_ROOT=\"${PROJECT_SOURCE_DIR}\"")

set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
gtest_discover_tests(lockstep_tests ${discovery} TEST_FILTER -TrinoCatalog.*:Replication*
  PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20240229")
# These disturb a whole server: they drop a Trino catalog, stop a replica or change a setting.
gtest_discover_tests(lockstep_tests ${discovery} TEST_FILTER TrinoCatalog.*:Replication* PROPERTIES RUN_SERIAL ON)
