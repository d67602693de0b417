#pragma once

#include <optional>
#include <string_view>

#include "server/http/message.h"

namespace lockstep::server {

// One of the console's files, which the build embeds from web/. They hold no data.
std::optional<Response> find_page(std::string_view path);

std::string_view openapi_document();

}  // namespace lockstep::server
