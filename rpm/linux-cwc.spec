# SPDX-License-Identifier: GPL-2.0-or-later
# make rpm defines cwc_version, from dkms.conf.

%global debug_package %{nil}
%global dkms_source %{_usrsrc}/cwc-%{version}

Name:           linux-cwc
Version:        %{cwc_version}
Release:        1%{?dist}
Summary:        Carter-Wegman cryptography for the kernel and IPsec
License:        GPL-2.0-or-later
Source:         linux-cwc-%{version}.tar.gz

%description
The CWC authenticated cipher, hash127, Auth256 and PANAMA.

%package -n cwc-dkms
Summary:        Carter-Wegman cryptography for the kernel and IPsec (DKMS source)
BuildArch:      noarch
Requires:       dkms
Requires:       kmod
Requires:       openssl
Requires:       python3 >= 3.9
Requires(post): dkms
Requires(preun): dkms
Recommends:     iproute
Recommends:     kernel-devel

%description -n cwc-dkms
Kernel modules that add the CWC authenticated cipher, hash127, Auth256 and
PANAMA to the crypto API, and that let IPsec use AES-CWC and Auth256.
No standard defines them for IPsec, so both ends of a tunnel need them.
DKMS builds the modules for each kernel whose headers are installed.

%prep
%setup -q

%build

%install
DESTDIR=%{buildroot} PREFIX=%{_prefix} tools/install-support package %{version}
rm -r %{buildroot}%{_datadir}/initramfs-tools

%posttrans -n cwc-dkms
# After an older version has gone. A kernel that cannot have the modules is skipped.
dkms add cwc/%{version} >/dev/null 2>&1
for headers in /lib/modules/*/build/Makefile; do
    [ -e "$headers" ] || continue
    kernel=${headers#/lib/modules/}
    dkms install cwc/%{version} -k "${kernel%%%%/*}" || :
done

%preun -n cwc-dkms
dkms remove cwc/%{version} --all || :

%files -n cwc-dkms
%license COPYING
%doc docs
%{dkms_source}
%{_bindir}/cwc-check
%{_datadir}/cwc
%{_mandir}/man1/cwc-check.1*
%{_prefix}/lib/modules-load.d/cwc.conf
