#pragma once

#include "engines/odbc/dialect.h"
#include "sql/pushdown.h"

namespace lockstep::odbc {

// Pushdown from a dialect's HashSql. It spells only what needs no rounding and no float, so that
// little rests on SQL that no server has run; the known vectors guard the rest.
class OdbcPushdown : public Pushdown {
 public:
  explicit OdbcPushdown(const OdbcDialect& dialect)
      : dialect_(dialect), sql_(dialect.traits().hash) {}

  std::string_view engine() const override { return dialect_.traits().engine; }
  bool scales_out() const override { return sql_.scales_out; }
  std::vector<Digest> digests() const override { return {Digest::md5}; }

  std::optional<std::string> spell(const Column& column, const Spelling& how) const override;
  std::string hash(Digest digest, const std::string& text) const override;
  std::string length(const std::string& text) const override;
  std::string integer_text(const std::string& integer) const override;
  std::string trimmed(const std::string& text) const override;
  std::string is_null(const Column& column) const override;
  std::string concat(const std::vector<std::string>& parts) const override;
  std::string quotient(const std::string& integer, uint64_t divisor) const override;
  std::string sum(const std::string& hash) const override;
  std::string first_item(const std::string& item) const override;
  std::string one_row() const override;

 private:
  std::string_view null_mark() const override { return sql_.null_mark; }
  std::string trim_end(const std::string& text, char last) const override;
  std::optional<std::string> number(const Column& column, const Spelling& how) const;
  std::optional<std::string> clock(const Column& column, const Spelling& how) const;
  std::optional<std::string> text(const Column& column, const Spelling& how) const;
  std::string less_last_zeros(const std::string& text) const;

  const OdbcDialect& dialect_;
  const HashSql& sql_;
};

}  // namespace lockstep::odbc
