/*
 * The two formats of a description. Each fills in a zeroed one, or refuses with the line to blame.
 * It marks nodes as HBW only where the file says that they are.
 */
#ifndef HARNESS_TOPOLOGY_FORMATS_H
#define HARNESS_TOPOLOGY_FORMATS_H

#include "harness/topology/description.h"

/* So that sizes can be added up. */
#define NODE_SIZE_MAX (UINT64_C(1) << 50)

bool numactl_parse(char *content, struct description *description, size_t *line, char **error);

/* Without distances, `homes` gets the nodes with processors that each node is attached to. */
bool hwloc_xml_parse(const char *content, struct description *description,
                     node_mask homes[NODES_MAX], char **error);

#endif
