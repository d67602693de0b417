#pragma once

#include <span>
#include <string_view>

namespace lockstep::inline base {

enum class CodeKind {
  refusal,            // An error of the class `config`.
  failure,            // An error of the class `runtime`.
  comparison_notice,  // One that `diff` or `run` can give, and so `--fail-on` can name.
  other_notice,
  finding,  // Of lint.
};

// A stable name for an error or a notice, which is part of the public interface.
struct Code {
  std::string_view name;
  CodeKind kind;
  std::string_view meaning;  // Markdown, for docs/codes.md.
};

std::span<const Code> all_codes();

// Null for a name that is no code.
const Code* find_code(std::string_view name);

}  // namespace lockstep::inline base
