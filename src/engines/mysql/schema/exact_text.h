#pragma once

#include <string>

#include "engines/mysql/schema/catalog.h"

// The server describes tables in utf8mb3, and writes '?' for what that set lacks.
namespace lockstep::schema::mysql {

// SHOW CREATE TABLE, with every character of its expressions.
std::string show_create_table(Client& client, const std::string& table);

// Puts characters beyond U+FFFF back into the labels and the default of a column. Where the server
// does not give them up, it sets the column's kDoubt.
void restore_characters(Client& client, Object& column);

}  // namespace lockstep::schema::mysql
