//! Masking finds the secrets of untidy tables and notes, and leaves code and prose that only look like them.

use delegate_core::mask_source;

fn assert_hidden(name: &str, text: &str) {
    let masked = mask_source(name, text.to_owned());
    assert!(!masked.text.contains("tigerlily") && !masked.text.contains("4829"), "{}", masked.text);
    assert_eq!(masked.restore(&masked.text), text);
}

fn assert_masks(name: &str, text: &str, count: usize) {
    let masked = mask_source(name, text.to_owned());
    assert_eq!(masked.count(), count, "{name}\n{}", masked.text);
}

#[test]
fn code_comments_and_sentences_are_no_tables() {
    for text in [
        "// Reads the host, the private key, and the port\nfor _, host := range hosts {\n\treturn nil, err\n}\n",
        "/// Takes a name, secret, and more\nfn new(&self, name: u64, rest: u8) {}\n",
        "  -p, --password string   new password\n      --perm.admin        admin perm for users\n",
        "/**\n * @param token   令牌\n * @param request 请求体\n */\n",
        "  # GET /resource/password/new\n  # def new\n  #   super\n  # end\n",
        "Send the host, password, port and so on\nin one go.\n\nBy default, nothing else, or little\nis kept.\n",
        "We own patents, marks and trade secrets, which protect us. Our plants\nare owned, suitable, and large\n",
        ".globl\tset_encrypt_key\n.align\t4\nmov\tv0.16b,v1.16b\n",
        "COMMENT ON COLUMN client.secret IS '客户端密钥';\n",
        "current_password: Contraseña actual\n",
    ] {
        // Piped code has no name that says what it is.
        ["a.go", "text"].into_iter().for_each(|name| assert_masks(name, text, 0));
    }
    assert_masks("a.py", "ROWS = '''\nuser,password\nann,tigerlily\n'''\nfor a,b in ROWS:\n", 1);
    assert_hidden("a.txt", "Name, Password, Desk\nAnn, x, 4\n\nBob, tigerlily, 5\n");
    assert_hidden("raw.ipynb", " \"  Name         PW\\n\",\n \"0  Ann  tigerlily\\n\"\n");
    assert_hidden("a.txt", "#  Name  Password\n1  Ann   tigerlily\n");
    assert_hidden("a.txt", "Name  Password\nAnn\nGuests\nBob   tigerlily\n");
}

#[test]
fn secrets_are_found_in_turned_tables_forms_and_under_late_headers() {
    for text in [
        "Site,Prod,Test\nUser,ann,bob\nPassword,marmoset,tigerlily\n",
        "Site,Prod,Test\nUser,ann,bob\nPassword,n/a,tigerlily\n",
        "Host,db,Port,22\nUser,ann,Password,tigerlily\n",
        "系统,地址,备注\n账号,admin,x\n密码,tigerlily,y\n",
        "Staff,Login,Login\nName,User,Password\nAnn,ann,tigerlily\n",
        "Accounts\nName,Password,2023,2024\nAnn,tigerlily,1,2\n",
        "Name,Password,Office365\nAnn,tigerlily,x\n",
        "Name,Password for VPN\nAnn,tigerlily\n",
        "Name,Password #2\nAnn,tigerlily\n",
        "Name,Password/PIN\nAnn,tigerlily\n",
        "Name,PIN\nAnn,4829\n",
        "Name,Password\rAnn,tigerlily\r",
        "Name,Password,Desk\nAnn,x1,1\n\nBob,N/A,Sales\nCy,My tigerlily,2\n",
    ] {
        assert_hidden("a.csv", text);
    }
}

#[test]
fn names_of_reports_vouchers_and_variables_are_no_secret_column() {
    assert_masks("a.csv", "report,year\nADOBE_2022_10K,2022\nAMCOR_2023Q2_10Q,2023\n", 0);
    assert_masks("a.csv", "日期,记账凭证,金额\n5月,记-0001,100\n", 0);
    assert_masks("a.md", "| Secret | Use |\n|---|---|\n| DEPLOY_TOKEN | Releases |\n", 0);
}

#[test]
fn a_row_of_thousands_of_labels_is_read_once() {
    assert_masks("a.csv", &"Password,abc12345,".repeat(5_000), 5_000);
}

#[test]
fn a_word_is_no_variable_after_a_label_in_quotes_or_in_an_environment() {
    for text in [
        "DB password: tigerlily",
        "**Password**: tigerlily",
        "Password (staging): tigerlily",
        "Password for staging: tigerlily",
        "Password: tigerlily (expires in May)",
        "user: ann, password: tigerlily",
        "password: tigerlily!",
        "Password – tigerlily",
        "Admin password - tigerlily",
        "Password\n\ntigerlily\n\nKeep it safe.",
        "## Password\n\ntigerlily",
        "Wi-Fi key: tigerlily",
        "DB_PASSWORD=tigerlily_blue",
        r#"{"password": "tigerlily_blue"}"#,
        "The password is \"tigerlily\"",
        "Your password will be tigerlily24",
        "pw is tigerlily24",
        "Username/password: ann/tigerlily24",
        "用户名/密码：ann/tigerlily",
        "<p><strong>Password</strong>: tigerlily</p>",
        "<b>Password:</b> tigerlily24<br>",
    ] {
        assert_hidden("a.txt", text);
    }
}

#[test]
fn a_password_that_is_the_name_of_the_project_is_masked_only_where_it_is_named() {
    assert_masks("a.yml", "image: bookshop/server\nDB_PASSWORD: bookshop\n# Start bookshop first.\n", 1);
    assert_masks("a.csv", "User,Password\nann,bookshop\nbob,bookshop-2\nAnn typed bookshop.\n", 3);
}
