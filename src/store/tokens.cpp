#include "store/tokens.h"

#include <openssl/rand.h>
#include <openssl/sha.h>

#include "base/text.h"
#include "base/utf8.h"
#include "store/audit.h"

namespace lockstep::inline store {
namespace {

constexpr size_t kSecretBytes = 24;
constexpr size_t kLongestName = 100;
constexpr const char* kSelect = "SELECT name, role, created_at, revoked_at FROM lockstep_tokens ";

// A secret is random and long, so a plain hash hides it as well as a slow, salted one would.
std::string hash_of(std::string_view secret) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return to_hex(digest);
}

std::string new_secret() {
  std::string bytes(kSecretBytes, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), kSecretBytes) != 1) {
    throw make_error("INTERNAL", "the system gave no random bytes");
  }
  return "lks_" + to_hex(bytes);
}

Token read_token(const Record& row) {
  return {row.text(0), row.text(1) == to_string(Role::operator_) ? Role::operator_ : Role::viewer,
          row.integer(2), row.optional_integer(3)};
}

}  // namespace

std::string_view to_string(Role role) { return role == Role::viewer ? "viewer" : "operator"; }

std::string create_token(Store& store, const std::string& name, Role role,
                         const std::string& actor) {
  if (trim(name).empty() || name.size() > kLongestName || printable(name) != name) {
    throw make_error("INVALID_OPTION", "a token's name is 1 to {} bytes of visible text",
                     kLongestName);
  }
  std::string secret = new_secret();
  store.transaction([&] {
    if (store
            .query("INSERT INTO lockstep_tokens (name, role, sha256, created_at) VALUES ($1, $2, "
                   "$3, $4) "
                   "ON CONFLICT DO NOTHING RETURNING id",
                   {name, to_string(role), hash_of(secret), now_in_milliseconds()})
            .empty()) {
      throw make_error("TOKEN_EXISTS",
                       "there is a token named '{}'; revoke it, or choose another name", name);
    }
    append_audit(store, {.actor = actor,
                         .action = "token.create",
                         .subject = name,
                         .detail = std::string(to_string(role))});
  });
  return secret;
}

void revoke_token(Store& store, const std::string& name, const std::string& actor) {
  store.transaction([&] {
    if (store
            .query("UPDATE lockstep_tokens SET revoked_at = $2 WHERE name = $1 AND revoked_at IS "
                   "NULL RETURNING id",
                   {name, now_in_milliseconds()})
            .empty()) {
      throw make_error("UNKNOWN_TOKEN",
                       "no token in use has that name; see `lockstep tokens list`");
    }
    append_audit(store, {.actor = actor, .action = "token.revoke", .subject = name});
  });
}

std::optional<Token> find_token(Store& store, std::string_view secret) {
  const auto found = store.query(kSelect + std::string("WHERE sha256 = $1 AND revoked_at IS NULL"),
                                 {hash_of(secret)});
  return found.empty() ? std::nullopt : std::optional(read_token(found[0]));
}

std::vector<Token> list_tokens(Store& store) {
  std::vector<Token> tokens;
  for (const Record& row : store.query(kSelect + std::string("ORDER BY id"))) {
    tokens.push_back(read_token(row));
  }
  return tokens;
}

}  // namespace lockstep::inline store
