/* The sockets that sbx-init opens on the sandbox's loopback and passes out. */
#pragma once

enum sbx_listener {
	SBX_LISTENER_PROXY,  /* TCP; the proxy variables name it */
	SBX_LISTENER_DIRECT, /* TCP; where every connection that would leave is redirected */
	SBX_LISTENER_DNS,    /* UDP, port 53 */
	SBX_LISTENER_COUNT,
};

/* Above the ephemeral range, and so out of the way of the project's own servers. */
#define SBX_PROXY_PORT 61080
#define SBX_DIRECT_PORT 61081
