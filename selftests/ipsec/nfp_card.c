// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A network device, nfp0, for the kernel's own nfp/crypto/ipsec.c to drive.  It is
 * linked with that file, and counts the messages that a card's firmware would get.
 */
#include <linux/etherdevice.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "nfp_net.h"
#include "crypto/crypto.h"

static unsigned int messages;
module_param(messages, uint, 0444);

static struct net_device *card;
static struct pci_dev pci_function;

int nfp_net_sched_mbox_amsg_work(struct nfp_net *nn, u32 cmd, const void *data, size_t len,
				 int (*cb)(struct nfp_net *, struct nfp_mbox_amsg_entry *))
{
	messages++;
	return 0;
}

/* Only the callback above uses these two, and it is never called. */
int nfp_net_mbox_lock(struct nfp_net *nn, unsigned int data_size)
{
	return -EIO;
}

int nfp_net_mbox_reconfig(struct nfp_net *nn, u32 mbox_cmd)
{
	return -EIO;
}

/* The device stays down, so it never transmits. */
static const struct net_device_ops card_ops;

static int __init card_init(void)
{
	struct nfp_net *nn;
	int err;

	card = alloc_netdev(sizeof(*nn), "nfp0", NET_NAME_PREDICTABLE, ether_setup);
	if (!card)
		return -ENOMEM;
	card->netdev_ops = &card_ops;
	card->features |= NETIF_F_HW_ESP;
	nn = netdev_priv(card);
	nn->dp.netdev = card;
	nn->pdev = &pci_function;
	nn->cap_w1 = NFP_NET_CFG_CTRL_IPSEC;
	nfp_net_ipsec_init(nn);

	err = register_netdev(card);
	if (err)
		free_netdev(card);
	return err;
}

static void __exit card_exit(void)
{
	unregister_netdev(card);
	nfp_net_ipsec_clean(netdev_priv(card));
	free_netdev(card);
}

module_init(card_init);
module_exit(card_exit);

MODULE_DESCRIPTION("A mock card for nfp's IPsec offload, for the tests of linux-cwc");
MODULE_LICENSE("GPL");
