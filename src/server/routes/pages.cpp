#include "server/routes/pages.h"

namespace lockstep::server {
namespace {

constexpr std::string_view kOpenApi =
#include "openapi.json.inc"
    ;

}  // namespace

std::optional<Response> find_page(std::string_view path) {
  static const std::map<std::string_view, std::string_view> files{
#include "web.inc"
  };
  static const std::map<std::string_view, std::string> types{{".css", "text/css"},
                                                             {".html", "text/html"},
                                                             {".js", "text/javascript"},
                                                             {".svg", "image/svg+xml"}};
  const auto file = files.find(path == "/" ? "/index.html" : path);
  if (file == files.end()) {
    return std::nullopt;
  }
  return Response{
      .content_type = types.at(file->first.substr(file->first.rfind('.'))) + "; charset=utf-8",
      .body = std::string(file->second)};
}

std::string_view openapi_document() { return kOpenApi; }

}  // namespace lockstep::server
