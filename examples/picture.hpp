// Draws the level with its navmesh, paths, characters and rebuilt tiles, by casting rays at the world.
#pragma once

#include "crowd.hpp"
#include "props.hpp"

// Adds the characters to the world, so that rays find them.
void write_picture(const char* path, Level& level, const Stage& stage, const Crowd& crowd,
                   const std::vector<uf_tile>& rebuilt_tiles);
