#include "cli/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/output.h"
#include "base/text.h"
#include "base/version.h"

namespace lockstep::cli {
namespace {

class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() { column_width(36); }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_option_text().empty() ? "" : " " + option->get_option_text();
  }
};

void declare_option(CLI::App& app, const Option& option) {
  if (option.arity == Option::Arity::flag) {
    app.add_flag(option.names)->description(option.help)->disable_flag_override();
    return;
  }
  CLI::Option* declared = app.add_option(option.names)
                              ->description(option.help)
                              ->option_text(option.value_name)
                              ->required(option.required)
                              ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option.arity == Option::Arity::repeated && declared->get_positional()) {
    declared->expected(0, -1)->allow_extra_args();
  }
}

void declare(CLI::App& app, const Command& command) {
  app.footer(command.examples);
  app.allow_extras();
  app.require_subcommand(0, 1);
  for (const Option& option : command.options) {
    declare_option(app, option);
  }
  for (const Command& subcommand : command.subcommands) {
    declare(*app.add_subcommand(subcommand.name, subcommand.summary), subcommand);
  }
}

void apply_option(const CLI::App& app, const Option& option) {
  const std::string name = split(option.names, ',').back();
  std::vector<std::string> values = app.get_option(name)->results();
  if (option.arity != Option::Arity::repeated && !values.empty()) {
    values = {values.back()};
  }
  try {
    std::ranges::for_each(values, option.apply);
  } catch (const Error& error) {
    throw error.within(name);
  }
}

void refuse_extras(const CLI::App& app, const Command& command) {
  std::vector<std::string> extras = app.remaining();
  std::erase(extras, "--");
  if (extras.empty()) {
    return;
  }
  std::vector<std::string> known;
  for (const Option& option : command.options) {
    known.push_back(split(option.names, ',').back());
  }
  for (const Command& subcommand : command.subcommands) {
    known.push_back(subcommand.name);
  }
  const std::string& extra = extras.front();
  const bool is_option = extra.starts_with('-');
  const std::string name = is_option ? extra.substr(0, extra.find('=')) : extra;
  const std::string hint = suggest(name, known);
  throw make_error("USAGE", "{} '{}'{}", is_option ? "unknown option" : "unexpected argument", name,
                   hint.empty() ? "; see --help" : hint);
}

const Command* choose(const CLI::App& app, const Command& command) {
  refuse_extras(app, command);
  for (const Option& option : command.options) {
    apply_option(app, option);
  }
  for (const Command& subcommand : command.subcommands) {
    if (app.got_subcommand(subcommand.name)) {
      return choose(*app.get_subcommand(subcommand.name), subcommand);
    }
  }
  if (!command.run) {
    throw make_error("USAGE", "name a command\n\n{}", trim(app.help()));
  }
  return &command;
}

}  // namespace

const Command* parse_arguments(const Command& program, const std::vector<std::string>& arguments) {
  CLI::App app(program.summary, program.name);
  app.formatter(std::make_shared<HelpFormatter>());
  std::string about = fmt::format("{} {}\n", program.name, program_version());
  for (const std::string_view feature : features_left_out()) {
    about += fmt::format("Left out: {}\n", feature);
  }
  app.set_version_flag("--version", about);
  declare(app, program);
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    print_text(app.help());
    return nullptr;
  } catch (const CLI::CallForVersion& version) {
    print_text(version.what());
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw make_error("USAGE", "{}; see --help", error.what());
  }
  return choose(app, program);
}

const Command& named_command(const Command& program, const std::vector<std::string>& arguments) {
  const Command* command = &program;
  for (const std::string& word : arguments) {
    const auto found = std::ranges::find(command->subcommands, word, &Command::name);
    if (found == command->subcommands.end()) {
      break;
    }
    command = &*found;
  }
  return *command;
}

}  // namespace lockstep::cli
