# SPDX-License-Identifier: GPL-2.0-or-later
# make rpm defines cwc_version, from dkms.conf.

%global debug_package %{nil}
%global _build_id_links none
%global dkms_source %{_usrsrc}/cwc-%{version}

Name:           linux-cwc
Version:        %{cwc_version}
Release:        1%{?dist}
Summary:        Carter-Wegman cryptography for the kernel and IPsec
License:        GPL-2.0-or-later
Source:         linux-cwc-%{version}.tar.gz
BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(nettle)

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

%package -n libcwc
Summary:        Carter-Wegman cryptography library

%description -n libcwc
libcwc offers the AES-CWC authenticated cipher, Auth256, hash127 and PANAMA
to programs, with the same code and results as the kernel modules.

%package -n libcwc-devel
Summary:        Carter-Wegman cryptography library (development files)
Requires:       libcwc%{?_isa} = %{version}

%description -n libcwc-devel
The header, the static library, the manual page and examples for programs
that use libcwc.

%prep
%setup -q

%build
make -s %{?_smp_mflags} -f libcwc/Makefile CFLAGS='%{optflags}' LDFLAGS='%{?build_ldflags}'

%install
make -s -f libcwc/Makefile install DESTDIR=%{buildroot} PREFIX=%{_prefix} LIBDIR=%{_libdir}
strip %{buildroot}%{_libdir}/libcwc.so.1
DESTDIR=%{buildroot} PREFIX=%{_prefix} scripts/package/install-support package %{version}
rm -r "%{buildroot}%{_datadir}/initramfs-tools"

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
%doc CHANGELOG.md README.md docs ipsec/examples
%{dkms_source}
%{_bindir}/cwc-check
%{_bindir}/cwc-wireshark
%{_datadir}/cwc
%{_mandir}/man1/cwc-*.1*
%{_prefix}/lib/modules-load.d/cwc.conf

%files -n libcwc
%license COPYING
%doc CHANGELOG.md README.md
%{_libdir}/libcwc.so.1

%files -n libcwc-devel
%doc docs/examples/crypt-stream.c docs/examples/seal.c
%{_includedir}/cwc.h
%{_libdir}/libcwc.a
%{_libdir}/libcwc.so
%{_libdir}/pkgconfig/libcwc.pc
%{_mandir}/man3/cwc_*.3*
%{_mandir}/man3/libcwc.3*
