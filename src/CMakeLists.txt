# From the bottom up. docs/architecture.md says what each layer is for.
add_layer(base)
target_link_libraries(lockstep_base PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS "LOCKSTEP_VERSION=\"${PROJECT_VERSION}\";LOCKSTEP_HAS_PG_QUERY=$<BOOL:${PG_QUERY}>")
set_source_files_properties(base/system_defaults.cpp PROPERTIES
  COMPILE_DEFINITIONS LOCKSTEP_OWN_LIBRARIES=$<BOOL:${LOCKSTEP_CONDA_PREFIX}>)

add_layer(value USES base LIBRARIES PkgConfig::xxhash date::date-tz)

add_layer(source USES value)

add_layer(sql USES source)

add_layer(schema USES sql LIBRARIES nlohmann_json::nlohmann_json PkgConfig::xxhash)
embed_text(schema states/export_models.py)

add_layer(rows USES sql)

add_layer(engines USES schema
  LIBRARIES CURL::libcurl OpenSSL::Crypto PkgConfig::odbc ZLIB::ZLIB PkgConfig::libpq
  PkgConfig::mariadb PkgConfig::sqlite nlohmann_json::nlohmann_json PkgConfig::xxhash Iconv::Iconv pg_query)
embed_text(engines clickhouse/schema/write_models.py)
# The one link that points upwards: source/engine.h declares the list that engines/ defines.
target_link_libraries(lockstep_source INTERFACE $<LINK_ONLY:lockstep_engines>)

add_layer(config USES rows LIBRARIES yaml-cpp)
embed_text(config lockstep.schema.json)

add_layer(store USES rows engines LIBRARIES nlohmann_json::nlohmann_json OpenSSL::Crypto)

add_layer(report USES config schema)
embed_text(report report.css)

add_layer(app USES report store)

add_layer(server USES app
  LIBRARIES boost OpenSSL::SSL CURL::libcurl nlohmann_json::nlohmann_json)
embed_text(server openapi.json)
embed_folder(server web)

add_layer(cli USES server LIBRARIES CLI11::CLI11)

add_executable(lockstep cli/main.cpp)
target_link_libraries(lockstep PRIVATE lockstep_cli)
include(${PROJECT_SOURCE_DIR}/cmake/packaging.cmake)
