find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Only its headers, which conda-forge packages without a CMake file.
find_path(BOOST_INCLUDE boost/beast/http.hpp REQUIRED)
add_library(boost INTERFACE)
target_include_directories(boost SYSTEM INTERFACE ${BOOST_INCLUDE})
# Boost 1.74 would otherwise use std::result_of, which libc++ has removed.
target_compile_definitions(boost INTERFACE BOOST_ASIO_HAS_STD_INVOKE_RESULT)

find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(date REQUIRED)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(mariadb REQUIRED IMPORTED_TARGET libmariadb)
pkg_check_modules(odbc REQUIRED IMPORTED_TARGET odbc)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.40)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Its pkg-config file defines a macro that only its own build needs.
find_library(UTF8PROC utf8proc REQUIRED)
find_path(UTF8PROC_INCLUDE utf8proc.h REQUIRED)
add_library(utf8proc INTERFACE)
target_include_directories(utf8proc SYSTEM INTERFACE ${UTF8PROC_INCLUDE})
target_link_libraries(utf8proc INTERFACE ${UTF8PROC})

# Without it, `schema diff --offline` is left out. As a static library it needs two others.
add_library(pg_query INTERFACE)
find_library(PG_QUERY pg_query)
if(PG_QUERY)
  target_compile_definitions(pg_query INTERFACE LOCKSTEP_HAS_PG_QUERY)
  target_link_libraries(pg_query INTERFACE ${PG_QUERY})
endif()
if(PG_QUERY MATCHES "\\.a$")
  find_library(PROTOBUF_C protobuf-c REQUIRED)
  target_link_libraries(pg_query INTERFACE ${PROTOBUF_C} PkgConfig::xxhash)
endif()

# Without it, Parquet, Arrow files and S3 are left out. Debian has no package of it.
find_path(ARROW_INCLUDE parquet/arrow/reader.h)
find_library(ARROW arrow)
find_library(PARQUET parquet)
