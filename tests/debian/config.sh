#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: config.sh SOURCE_DIR <CONFIG
#
# Print a distribution's configuration with fewer drivers, and with no loadable
# modules but those of the core kernel. The others would take hours to build.

set -euo pipefail
. "$(dirname "$0")/lib.sh"

[ $# -eq 1 ] || usage

# The guest loads none of the kernel's own modules.
built_in=(NET_9P NET_9P_VIRTIO 9P_FS NETFS_SUPPORT OVERLAY_FS KVM KVM_X86 KVM_AMD CRYPTO_DEV_CCP_DD)
# Core options depend on these drivers.
modules=(VIRTIO_BALLOON BLK_DEV_DM DM_VERITY)
# Built-in drivers for what the guest does not have
left_out=(ACCESSIBILITY AGP CXL_BUS DMADEVICES EDAC FB GOOGLE_FIRMWARE HOTPLUG_PCI HWMON I2C
	INPUT_{KEYBOARD,MOUSEDEV} MACINTOSH_DRIVERS NETDEVICES NEW_LEDS PM_DEVFREQ POWERCAP
	PTP_1588_CLOCK PWM REGULATOR RTC_CLASS SERIO SPI USB_SUPPORT VGA_SWITCHEROO WATCHDOG)

awk -F = -v built_in=" ${built_in[*]} " -v modules=" ${modules[*]} " -v left_out=" ${left_out[*]} " '
	NR == FNR { core[$1]; next }
	{ name = " " substr($1, length("CONFIG_") + 1) " " }
	$2 == "m" && index(built_in, name) { $0 = $1 "=y" }
	$2 == "m" && !($1 in core) && !index(modules, name) || index(left_out, name) {
		$0 = "# " $1 " is not set"
	}
	{ print }
' <(core_options "$1") -
