#include "cli/command.h"

#include <algorithm>

#include "base/text.h"

namespace lockstep::cli {

void for_each_command(const Command& command,
                      const std::function<void(const std::string& path, const Command&)>& visit) {
  visit(command.name, command);
  for (const Command& subcommand : command.subcommands) {
    for_each_command(subcommand, [&](const std::string& path, const Command& each) {
      visit(command.name + ' ' + path, each);
    });
  }
}

Option parsed_option(std::string names, std::string value_name, std::string help,
                     std::function<void(const std::string&)> apply) {
  return {.names = std::move(names),
          .value_name = std::move(value_name),
          .help = std::move(help),
          .apply = std::move(apply)};
}

Option flag(std::string names, std::string help, bool& target) {
  Option option = parsed_option(std::move(names), "", std::move(help),
                                [&target](const std::string&) { target = true; });
  option.arity = Option::Arity::flag;
  return option;
}

Option text_option(std::string names, std::string value_name, std::string help,
                   std::string& target) {
  return parsed_option(std::move(names), std::move(value_name), std::move(help),
                       [&target](const std::string& value) { target = value; });
}

Option list_option(std::string names, std::string value_name, std::string help,
                   std::vector<std::string>& target) {
  Option option = parsed_option(std::move(names), std::move(value_name), std::move(help),
                                [&target](const std::string& value) { target.push_back(value); });
  option.arity = Option::Arity::repeated;
  return option;
}

Option choice_option(std::string names, const std::vector<std::string>& choices, std::string help,
                     std::string& target) {
  return parsed_option(std::move(names), join(choices, "|"), std::move(help),
                       [&target, choices](const std::string& value) {
                         if (std::ranges::find(choices, value) == choices.end()) {
                           throw make_error("INVALID_OPTION", "'{}' is not one of {}", value,
                                            join(choices, ", "));
                         }
                         target = value;
                       });
}

Option argument(std::string name, std::string help, std::string& target) {
  Option option = text_option(std::move(name), "", std::move(help), target);
  option.required = true;
  return option;
}

}  // namespace lockstep::cli
