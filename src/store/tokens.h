#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace lockstep::inline store {

// Each role may do all that the ones before it may.
enum class Role { viewer, operator_ };

std::string_view to_string(Role role);

struct Token {
  std::string name;
  Role role = Role::viewer;
  int64_t created_at = 0;
  std::optional<int64_t> revoked_at;
};

// Returns the secret, of which the store keeps only a hash. Throws TOKEN_EXISTS. The audit log
// names `actor` for this and for a revocation.
std::string create_token(Store& store, const std::string& name, Role role,
                         const std::string& actor);

// Throws UNKNOWN_TOKEN.
void revoke_token(Store& store, const std::string& name, const std::string& actor);

// Nothing for a secret that is wrong or revoked.
std::optional<Token> find_token(Store& store, std::string_view secret);

// The revoked ones too, the oldest first.
std::vector<Token> list_tokens(Store& store);

}  // namespace lockstep::inline store
