#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "schema/engine.h"

namespace lockstep::schema {

// The action of every object on the way from one state to another. The states must outlive it.
class Changes {
 public:
  struct Change {
    ChangeAction action = ChangeAction::kept;
    std::string cause;  // The id of the object that it reacts to, unless it differs itself.
  };

  Changes(const Engine& engine, const Snapshot& from, const Snapshot& to, PlanOptions options);

  const Engine& engine() const { return engine_; }
  const PlanOptions& options() const { return options_; }
  const Snapshot& from() const { return from_; }
  const Snapshot& to() const { return to_; }
  const Snapshot& state(Side side) const { return side == Side::from ? from_ : to_; }
  const Links& links(Side side) const;

  // All but the kept objects, by id.
  const std::map<std::string, Change, std::less<>>& all() const { return changes_; }

  ChangeAction action(std::string_view id) const;
  bool appears(std::string_view id) const;   // Created or rebuilt.
  bool vanishes(std::string_view id) const;  // Dropped or rebuilt.

  // Whether the statement for its parent covers it; see Handler::is_folded.
  bool is_folded(const Object& object, Side side) const;

  // The attributes in which the canonical forms differ, sorted.
  Attributes differences(const Object& from, const Object& to) const;
  bool differs(const Object& from, const Object& to, Attribute attribute) const;

  // For Handler::escalate. An action that is already as drastic stays.
  void raise(const std::string& id, ChangeAction action, const Object& cause);

 private:
  void compare();
  void propagate(const Object& cause);

  const Engine& engine_;
  const Snapshot& from_;
  const Snapshot& to_;
  PlanOptions options_;
  std::map<std::string, Change, std::less<>> changes_;
  std::deque<const Object*> unpropagated_;

  // Made on first use: equal states need none.
  mutable std::optional<Links> from_links_;
  mutable std::optional<Links> to_links_;
};

}  // namespace lockstep::schema
