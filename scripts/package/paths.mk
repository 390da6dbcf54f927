# SPDX-License-Identifier: GPL-2.0-or-later
#
# Checks and quotes the paths that a user gives to make.  Make expands the whole of a recipe before
# it runs any of it, so a check in a recipe refuses a path before anything is touched.  Each check
# takes the names of variables, and looks only at those that the user has set.

# $(call quote,TEXT) is one word for the shell.
quote = '$(subst ','\'',$1)'

# Any path will do, unless make or a command would take it for something else.
check_path = $(foreach name,$(call given,$1), \
	$(if $(findstring $$,$(text))$(findstring $(newline),$(text)), \
		$(call refuse,make would change its $$ or its line break. Choose another path)) \
	$(if $(call starts_with,- ~), \
		$(call refuse,it starts with - or ~. Write the whole path, from /)))

# An empty path is usually a shell variable that was never set.
check_not_empty = $(call check_path,$1) $(foreach name,$(call given,$1), \
	$(if $(text),,$(call refuse,it is empty. Give a path, or leave $(name) out)))

check_absolute = $(call check_not_empty,$1) $(foreach name,$(call given,$1), \
	$(if $(call starts_with,/),,$(call refuse,it must start with /)))

# This is for a path that becomes a target, or goes into a file that has a syntax of its own.
check_plain = $(call check_not_empty,$1) $(foreach name,$(call given,$1), \
	$(if $(word 2,x$(text)x)$(strip $(foreach each,$(special),$(findstring $(each),$(text)))), \
		$(call refuse,it must have no space and none of $(special))))

given = $(foreach each,$1,$(if $(filter command environment,$(origin $(each))),$(each)))
text = $(value $(name))
starts_with = $(filter $(1:%=x%%),$(firstword x$(text)))
refuse = $(error $(name) cannot be '$(text)': $1)
special := ! " \# % & ' ( ) * , : ; < = > ? [ \ ] ` { | }
define newline


endef

# Ignoring GNU's spelling would install into a place that the user did not mean.
$(foreach name,prefix libdir destdir,$(if $(filter command,$(origin $(name))), \
	$(error Write $(name)= in capital letters)))
