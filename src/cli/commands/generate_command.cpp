#include "cli/commands/generate_command.h"

#include "base/output.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/man_page.h"

namespace lockstep::cli {
namespace {

Command printing(std::string name, std::string summary, std::string (*text_for)(const Command&)) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .run = [text_for](const std::stop_token&) {
            Output output;
            output.write(text_for(program_command()));
            output.flush();
            return Verdict::match;
          }};
}

}  // namespace

Command generate_command() {
  return {.name = "generate",
          .summary = "Print shell completion or the man page",
          .examples = "Example:\n  source <(lockstep generate bash)",
          .subcommands = {printing("bash", "Print the completion script for bash", bash_completion),
                          printing("zsh", "Print the completion function for zsh", zsh_completion),
                          printing("man", "Print the man page", man_page)}};
}

}  // namespace lockstep::cli
